"""The Python API: data frames in and out, over the same methods for a data folder and for a server."""
