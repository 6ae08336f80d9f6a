OPTIONAL([microhttpd], [MICROHTTPD], [libmicrohttpd], [the serve command])
