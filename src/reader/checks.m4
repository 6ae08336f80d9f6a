PKG_CHECK_MODULES([ZLIB], [zlib >= 1.2.9])
OPTIONAL([archive], [ARCHIVE], [libarchive], [7z/RAR/tar archives])
OPTIONAL([unarr], [UNARR], [libunarr], [solid RAR 4 archives])
