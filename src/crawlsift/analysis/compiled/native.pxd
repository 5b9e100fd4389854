# What the names of native.py mean to the compiler.

from libc.math cimport asinh, log, log1p, sqrt, tanh
from libc.stdint cimport uint64_t

ctypedef Py_ssize_t Int
ctypedef uint64_t Bits
ctypedef double Float
ctypedef float Single
ctypedef bint Bool

ctypedef const unsigned char[::1] Bytes
ctypedef unsigned char[::1] Buffer
ctypedef unsigned char[::1] Mask
ctypedef unsigned short[::1] Shorts
ctypedef int[::1] Numbers
ctypedef Py_ssize_t[::1] Ints
ctypedef uint64_t[::1] BitsColumn
ctypedef double[::1] Floats
ctypedef float[::1] Singles
ctypedef float[:, ::1] Matrix
ctypedef signed char[:, ::1] SmallMatrix
