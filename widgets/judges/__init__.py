"""The Judges workspace: setting up model judges, seeing what they are sent, and running them."""
