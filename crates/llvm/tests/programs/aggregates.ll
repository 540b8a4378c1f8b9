; run: swap_pair(3, 4) == 43
; run: nested(5) == 12
; run: by_value(7) == 107
; run: returned_in_memory(9) == 10
; run: packed_field() == 772

%big = type { i64, i64, i64 }
@packed = constant <{ i8, i16, [2 x i8] }> <{ i8 2, i16 772, [2 x i8] c"\05\\" }>

define internal { i32, i64 } @pair(i64 %a, i64 %b) {
  %low = trunc i64 %b to i32
  %first = insertvalue { i32, i64 } poison, i32 %low, 0
  %both = insertvalue { i32, i64 } %first, i64 %a, 1
  ret { i32, i64 } %both
}

define i64 @swap_pair(i64 %a, i64 %b) {
  %both = call { i32, i64 } @pair(i64 %a, i64 %b)
  %x = extractvalue { i32, i64 } %both, 0
  %y = extractvalue { i32, i64 } %both, 1
  %wide = zext i32 %x to i64
  %tens = mul i64 %wide, 10
  %sum = add i64 %tens, %y
  ret i64 %sum
}

define i64 @nested(i64 %a) {
  %memory = alloca { i8, [2 x { i128, i64 }] }
  %value = insertvalue { i8, [2 x { i128, i64 }] } { i8 1, [2 x { i128, i64 }] [{ i128, i64 } { i128 -1, i64 7 }, { i128, i64 } zeroinitializer] }, i64 %a, 1, 1, 1
  store { i8, [2 x { i128, i64 }] } %value, ptr %memory
  %at = getelementptr { i8, [2 x { i128, i64 }] }, ptr %memory, i32 0, i32 1, i32 1, i32 1
  %x = load i64, ptr %at
  %again = load { i8, [2 x { i128, i64 }] }, ptr %memory
  %y = extractvalue { i8, [2 x { i128, i64 }] } %again, 1, 0, 1
  %sum = add i64 %x, %y
  ret i64 %sum
}

define internal i64 @overwrite(ptr byval(%big) align 8 %copy) {
  store i64 100, ptr %copy
  ret i64 100
}

define i64 @by_value(i64 %a) {
  %mine = alloca %big
  store %big zeroinitializer, ptr %mine
  store i64 %a, ptr %mine
  %theirs = call i64 @overwrite(ptr byval(%big) align 8 %mine)
  %kept = load i64, ptr %mine
  %sum = add i64 %theirs, %kept
  ret i64 %sum
}

define internal void @make(ptr noalias sret(%big) %out, i64 %a) {
  %last = getelementptr inbounds %big, ptr %out, i32 0, i32 2
  %next = add i64 %a, 1
  store i64 %next, ptr %last
  ret void
}

define i64 @returned_in_memory(i64 %a) {
  %out = alloca %big
  call void @make(ptr sret(%big) %out, i64 %a)
  %last = getelementptr i8, ptr %out, i64 16
  %x = load i64, ptr %last
  ret i64 %x
}

define i64 @packed_field() {
  %x = load i16, ptr getelementptr (i8, ptr @packed, i64 1), align 1
  %wide = zext i16 %x to i64
  ret i64 %wide
}
