// For 16 offsets into a 4x8 tile, the offsets of the same elements in the transposed tile.
// MLIR 22 itself can't parse these two ops on vectors.
func.func @transposed_offsets(%offsets: vector<16xindex>) -> vector<16xindex> {
  // Division rounds down: offset -1 is row -1, column 7.
  %row, %column = affine.delinearize_index %offsets into (4, 8) : vector<16xindex>, vector<16xindex>
  %transposed = affine.linearize_index [%column, %row] by (8, 4) : vector<16xindex>
  return %transposed : vector<16xindex>
}
