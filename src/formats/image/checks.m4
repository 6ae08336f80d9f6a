OPTIONAL([webp], [WEBP], [libwebp], [WebP photos])
