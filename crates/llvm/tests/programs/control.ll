; run: swap_in_loop(1) == 12
; run: swap_in_loop(2) == 21
; run: repeated_edges(1) == 5
; run: repeated_edges(2) == 5
; run: repeated_edges(3) == 6
; run: used_above_its_definition(4) == 9
; run: computed_goto(0) == 10
; run: computed_goto(1) == 20
; run: wide_switch(0) == 0
; run: wide_switch(1) == 1
; run: lazy_and(64) == 0
; run: lazy_and(3) == 1

@labels = constant [2 x ptr] [ptr blockaddress(@computed_goto, %ten), ptr blockaddress(@computed_goto, %twenty)]

define i64 @swap_in_loop(i64 %0) {
  br label %2
2:
  %3 = phi i64 [ 1, %1 ], [ %4, %2 ]
  %4 = phi i64 [ 2, %1 ], [ %3, %2 ]
  %5 = phi i64 [ %0, %1 ], [ %6, %2 ]
  %6 = sub i64 %5, 1
  %7 = icmp ne i64 %6, 0
  br i1 %7, label %2, label %8
8:
  %9 = mul i64 %3, 10
  %10 = add i64 %9, %4
  ret i64 %10
}

define i64 @repeated_edges(i64 %a) {
entry:
  switch i64 %a, label %other [
    i64 1, label %"the end"
    i64 2, label %"the end"
  ]
other:
  br label %"the end"
"the end":
  %x = phi i64 [ 5, %entry ], [ 5, %entry ], [ 6, %other ]
  ret i64 %x
}

define i64 @used_above_its_definition(i64 %a) {
  br label %second
first:
  %sum = add i64 %five, %a
  ret i64 %sum
second:
  %five = add i64 2, 3
  br label %first
dead:
  %self = add i64 %self, 1
  resume { ptr, i32 } zeroinitializer
}

define i64 @computed_goto(i64 %a) {
  %entry = getelementptr ptr, ptr @labels, i64 %a
  %address = load ptr, ptr %entry
  indirectbr ptr %address, [label %twenty, label %ten, label %twenty]
ten:
  ret i64 10
twenty:
  ret i64 20
}

define i64 @wide_switch(i64 %a) {
  %wide = zext i64 %a to i128
  %high = shl i128 %wide, 64
  switch i128 %high, label %no [ i128 18446744073709551616, label %yes ]
yes:
  ret i64 1
no:
  ret i64 0
}

define i64 @lazy_and(i64 %a) {
  %small = icmp ult i64 %a, 64
  %shifted = lshr i64 8, %a
  %bit = trunc i64 %shifted to i1
  %both = select i1 %small, i1 %bit, i1 false
  br i1 %both, label %yes, label %no
yes:
  ret i64 1
no:
  ret i64 0
}
