func.func @f(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %T = arith.constant 128 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %tail = arith.remui %n, %T : index
  %whole = arith.subi %n, %tail : index
  scf.for %i = %c0 to %whole step %T {
    %x = vector.load %a[%i] : memref<?xf32>, vector<128xf32>
    %k = arith.constant dense<3.0> : vector<128xf32>
    %y = arith.divf %x, %k : vector<128xf32>
    vector.store %y, %a[%i] : memref<?xf32>, vector<128xf32>
  }
  scf.for %i = %whole to %n step %c1 {
    %x = memref.load %a[%i] : memref<?xf32>
    %k = arith.constant 3.0 : f32
    %y = arith.divf %x, %k : f32
    memref.store %y, %a[%i] : memref<?xf32>
  }
  return
}
