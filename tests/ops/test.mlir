// not run: the test dialect has no lowering
func.func @bounds(%t: tensor<?xf32>) -> (i8, index, index, i32) {
  %bounded = test.with_bounds {umin = 0 : i8, umax = 9 : i8, smin = 0 : i8, smax = 9 : i8} : i8
  %next = test.increment %bounded : i8
  %0 = test.reflect_bounds %next : i8
  %1 = test.value_with_bounds {min = 0 : index, max = 4 : index}
  %2 = "test.reify_bound"(%t) {dim = 0} : (tensor<?xf32>) -> index
  "test.compare"(%1, %2) {cmp = "LE"} : (index, index) -> ()
  %3 = "test.constant"() {value = 3 : i32} : () -> i32
  return %0, %1, %2, %3 : i8, index, index, i32
}
