OPTIONAL([archive], [ARCHIVE], [libarchive], [ZIP archives])
