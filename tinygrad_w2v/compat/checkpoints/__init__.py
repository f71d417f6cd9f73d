"""torch's file format, on arrays. `serialization.py` adds tensors and modules to it.

`archive.py` is the file, `pickling.py` the pickle inside it, and `values.py` the plain values that
a pickle may hold. `format1.py` reads what release 0.1.0 wrote.
"""
