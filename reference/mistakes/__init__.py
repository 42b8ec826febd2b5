"""Known wrong answers. Each sentence describes the outputs, so it holds for any code that gives them."""
