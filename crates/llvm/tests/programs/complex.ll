; run: quotient(11, 2, 3, -4) == 102
; run: quotient(10, 5, 4, -3) == 102
; run: quotient(1, 0, 0, 0) == 12700
; run: times_infinity(-2) == -12800
; run: over_infinity(5) == 0

declare { float, float } @__divsc3(float, float, float, float)
declare { double, double } @__divdc3(double, double, double, double)
declare { double, double } @__muldc3(double, double, double, double)

; A hundred times the real part, plus the imaginary part. Infinities saturate.
define i64 @quotient(float %a, float %b, float %c, float %d) {
  %z = call { float, float } @__divsc3(float %a, float %b, float %c, float %d)
  %re = extractvalue { float, float } %z, 0
  %im = extractvalue { float, float } %z, 1
  %x = fpext float %re to double
  %y = fpext float %im to double
  %digits = call i64 @digits(double %x, double %y)
  ret i64 %digits
}

define i64 @times_infinity(double %a) {
  %z = call { double, double } @__muldc3(double 0x7FF0000000000000, double 0x7FF8000000000000, double %a, double 0.0)
  %re = extractvalue { double, double } %z, 0
  %digits = call i64 @digits(double %re, double 0.0)
  ret i64 %digits
}

define i64 @over_infinity(double %a) {
  %z = call { double, double } @__divdc3(double %a, double %a, double 0x7FF0000000000000, double 0x7FF0000000000000)
  %re = extractvalue { double, double } %z, 0
  %nonzero = fcmp une double %re, 0.0
  %wide = zext i1 %nonzero to i64
  ret i64 %wide
}

define internal i64 @digits(double %re, double %im) {
  %x = call i8 @llvm.fptosi.sat.i8.f64(double %re)
  %y = call i8 @llvm.fptosi.sat.i8.f64(double %im)
  %high = sext i8 %x to i64
  %low = sext i8 %y to i64
  %hundreds = mul i64 %high, 100
  %sum = add i64 %hundreds, %low
  ret i64 %sum
}
