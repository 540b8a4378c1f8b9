; run: through_alias() == 30
; run: other_name() == 30
; run: distance() == 8
; run: expression_in_phi(0) == 0
; run: expression_in_phi(1) == 1
; run: relative_table(0) == 20
; run: relative_table(1) == 30
; run: float_bits() == 1036831949
; run: nan_payload() == 2143289345
; run: wide_constant() == -2
; run: unstated_alignment() == 0

@numbers = global [3 x i32] [i32 10, i32 20, i32 30], align 16
@last = alias i32, getelementptr inbounds ([3 x i32], ptr @numbers, i64 0, i64 2)
@pointer = global ptr @last
@gap = global i64 sub (i64 ptrtoint (ptr @last to i64), i64 ptrtoint (ptr @numbers to i64))
@other_name = alias i64 (), ptr @through_alias
@wide = global i128 -18446744073709551617
@odd = global i8 1, align 1
@bytes = global [40 x i8] zeroinitializer
@twenty = private constant i32 20
@thirty = private constant i32 30
@reltable.pick = private constant [2 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @twenty to i64), i64 ptrtoint (ptr @reltable.pick to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @thirty to i64), i64 ptrtoint (ptr @reltable.pick to i64)) to i32)], align 4

define i64 @through_alias() {
  %address = load ptr, ptr @pointer
  %x = load i32, ptr %address
  %wide = zext i32 %x to i64
  ret i64 %wide
}

define i64 @distance() {
  %x = load i64, ptr @gap
  ret i64 %x
}

define i64 @expression_in_phi(i64 %a) {
entry:
  %odd = trunc i64 %a to i1
  br i1 %odd, label %done, label %even
even:
  br label %done
done:
  %x = phi i8 [ add (i8 ptrtoint (ptr @numbers to i8), i8 1), %entry ], [ 0, %even ]
  %low = and i8 %x, 15
  %wide = zext i8 %low to i64
  ret i64 %wide
}

define i64 @relative_table(i64 %a) {
  %offset = shl i64 %a, 2
  %address = call ptr @llvm.load.relative.i64(ptr @reltable.pick, i64 %offset)
  %x = load i32, ptr %address
  %wide = zext i32 %x to i64
  ret i64 %wide
}

define i64 @float_bits() {
  %bits = bitcast float 0x3FB99999A0000000 to i32
  %wide = zext i32 %bits to i64
  ret i64 %wide
}

define i64 @nan_payload() {
  %bits = bitcast float 0x7FF8000020000000 to i32
  %wide = zext i32 %bits to i64
  ret i64 %wide
}

define i64 @wide_constant() {
  %x = load i64, ptr getelementptr (i64, ptr @wide, i64 1)
  ret i64 %x
}

define i64 @unstated_alignment() {
  %x = load i64, ptr @bytes, align 16
  ret i64 %x
}
