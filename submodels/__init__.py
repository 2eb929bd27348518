"""The separately pretrained scorers, one module each, behind one small protocol."""
