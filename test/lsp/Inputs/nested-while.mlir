func.func @nest(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %outer = scf.while (%i = %zero) : (i32) -> i32 {
    %more = arith.cmpi slt, %i, %n : i32
    scf.condition(%more) %i : i32
  } do {
  ^bb0(%i: i32):
    %inner = scf.while (%j = %zero) : (i32) -> i32 {
      %less = arith.cmpi slt, %j, %i : i32
      scf.condition(%less) %j : i32
    } do {
    ^bb0(%j: i32):
      %next = arith.addi %j, %one : i32
      scf.yield %next : i32
    }
    %after = arith.addi %inner, %one : i32
    scf.yield %after : i32
  }
  return %outer : i32
}
