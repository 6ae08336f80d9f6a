OPTIONAL([hdf5], [HDF5], [hdf5], [HDF5 data sets])
OPTIONAL([lzf], [LZF], [liblzf], [compressed PCD files])
