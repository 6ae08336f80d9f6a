OPTIONAL([webp], [WEBP], [libwebp], [WebP photos])
OPTIONAL([heif], [HEIF], [libheif >= 1.13], [HEIC and AVIF photos])
