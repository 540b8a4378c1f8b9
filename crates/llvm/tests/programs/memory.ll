; run: odd_store_keeps_neighbours(0) == -4294967041
; run: overlapping_move(258) == 16908546
; run: fill(171) == 48320974825434027
; run: long_fill(7) == 7
; run: variable_array(10) == 9
; run: array_in_loop(100) == 0
; run: sum_of_three() == 321

define i64 @odd_store_keeps_neighbours(i64 %a) {
  %memory = alloca i64
  store i64 -1, ptr %memory
  %at = getelementptr i8, ptr %memory, i64 1
  %narrow = trunc i64 %a to i24
  store i24 %narrow, ptr %at, align 1
  %x = load atomic i64, ptr %memory monotonic, align 8
  ret i64 %x
}

define i64 @overlapping_move(i64 %a) {
  %memory = alloca i64
  store i64 %a, ptr %memory
  %to = getelementptr i8, ptr %memory, i64 2
  call void @llvm.memmove.p0.p0.i64(ptr align 2 %to, ptr align 8 %memory, i64 6, i1 false)
  %x = load i64, ptr %memory
  ret i64 %x
}

define i64 @fill(i64 %a) {
  %memory = alloca i64
  store i64 0, ptr %memory
  %byte = trunc i64 %a to i8
  call void @llvm.memset.p0.i64(ptr align 8 %memory, i8 %byte, i64 7, i1 false)
  %x = load i64, ptr %memory
  ret i64 %x
}

define i64 @long_fill(i64 %a) {
  %memory = alloca [500 x i8]
  %byte = trunc i64 %a to i8
  call void @llvm.memset.p0.i32(ptr %memory, i8 %byte, i32 500, i1 false)
  %last = getelementptr i8, ptr %memory, i64 499
  %x = load i8, ptr %last
  %wide = zext i8 %x to i64
  ret i64 %wide
}

define i64 @variable_array(i64 %n) {
  %array = alloca i64, i64 %n, align 64
  %other = alloca i64, i64 %n
  %index = sub i64 %n, 1
  %last = getelementptr i64, ptr %array, i64 %index
  store i64 %index, ptr %last
  store i64 0, ptr %other
  %x = load i64, ptr %last
  %address = ptrtoint ptr %array to i64
  %misalignment = and i64 %address, 63
  %sum = add i64 %x, %misalignment
  ret i64 %sum
}

; Would exhaust the stack if the restore or the callee's return gave nothing back.
define i64 @array_in_loop(i64 %trips) {
entry:
  br label %loop
loop:
  %left = phi i64 [ %trips, %entry ], [ %next, %loop ]
  %top = call ptr @llvm.stacksave.p0()
  %array = alloca i8, i64 100000
  store i8 1, ptr %array
  call void @llvm.stackrestore.p0(ptr %top)
  call i64 @variable_array(i64 10000)
  %next = sub i64 %left, 1
  %again = icmp ne i64 %next, 0
  br i1 %again, label %loop, label %done
done:
  ret i64 %next
}

define internal i64 @sum(i64 %first, ...) {
  %list = alloca ptr
  %copy = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %second = va_arg ptr %list, i64
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  %third = va_arg ptr %copy, double
  call void @llvm.va_end.p0(ptr %list)
  %whole = fptosi double %third to i64
  %two = add i64 %first, %second
  %three = add i64 %two, %whole
  ret i64 %three
}

define i64 @sum_of_three() {
  %x = call i64 (i64, ...) @sum(i64 1, i64 20, double 3.0e+02)
  ret i64 %x
}
