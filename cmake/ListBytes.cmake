# Writes the bytes of INPUT to OUTPUT, as the elements of an array in C++.
file(READ "${INPUT}" bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1,\n" bytes "${bytes}")
file(WRITE "${OUTPUT}" "${bytes}")
