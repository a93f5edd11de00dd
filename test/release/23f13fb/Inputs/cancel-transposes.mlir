// Already vectorized: smooths 4 channels over time, by way of a channel-last copy.
func.func @smooth(%signal: vector<4x9xf32>) -> vector<4x8xf32> {
  %half = arith.constant dense<0.5> : vector<8x4xf32>
  %channel_last = vector.transpose %signal, [1, 0] : vector<4x9xf32> to vector<9x4xf32>
  %earlier = vector.extract_strided_slice %channel_last {offsets = [0, 0], sizes = [8, 4], strides = [1, 1]}
      : vector<9x4xf32> to vector<8x4xf32>
  %later = vector.extract_strided_slice %channel_last {offsets = [1, 0], sizes = [8, 4], strides = [1, 1]}
      : vector<9x4xf32> to vector<8x4xf32>
  %sum = arith.addf %earlier, %later : vector<8x4xf32>
  %mean = arith.mulf %sum, %half : vector<8x4xf32>
  %smooth = vector.transpose %mean, [1, 0] : vector<8x4xf32> to vector<4x8xf32>
  return %smooth : vector<4x8xf32>
}
