"""Where pairs of programs come from (files, a compiler, lit tests), and the workers that check them."""
