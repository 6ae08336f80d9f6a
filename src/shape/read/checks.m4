OPTIONAL([assimp], [ASSIMP], [assimp], [glTF, FBX and COLLADA files])
