"""MM-WebGEN-Bench (arXiv 2604.15309): its dimensions, its judge's replies and its scores."""
