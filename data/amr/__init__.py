"""AMR graphs, their alignment to tokens, and native MS-AMR."""
