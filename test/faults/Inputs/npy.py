"""Writes a .npy file as numpy.save does: npy.py FILE DESCR SHAPE FORTRAN_ORDER VALUES..."""

import struct
import sys

path, descr, shape, fortran, *values = sys.argv[1:]
header = f"{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': ({shape}), }}"
header += " " * (-(len(header) + 11) % 64) + "\n"
code = {"f4": "f", "f8": "d", "i4": "i", "i8": "q"}[descr[1:]]
data = struct.pack(f"{descr[0]}{len(values)}{code}", *map(float if "f" in descr else int, values))
open(path, "wb").write(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data)
