"""A combiner's weights, as a linguist reads them, and what each is worth."""
