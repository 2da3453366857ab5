"""How everything looks: design tokens, the style sheet made from them, and icons."""
