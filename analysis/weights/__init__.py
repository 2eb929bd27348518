"""A combiner's weights, as a linguist reads them."""
