// Halves a value until it is no larger than a limit, and counts the steps.
// The loop may not run at all, so nothing in its body can be hoisted until that is tested ahead.
func.func @halvings(%start: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %limit = arith.constant 3 : i32
  %rest, %steps = scf.while (%value = %start, %count = %zero) : (i32, i32) -> (i32, i32) {
    %too_large = arith.cmpi ugt, %value, %limit : i32
    scf.condition(%too_large) %value, %count : i32, i32
  } do {
  ^bb0(%current: i32, %so_far: i32):
    %half = arith.shrui %current, %one : i32
    %next = arith.addi %so_far, %one : i32
    scf.yield %half, %next : i32, i32
  }
  return %steps : i32
}
