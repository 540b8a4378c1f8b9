//! Split and expanded arithmetic gives the results of Rust's own, on the interpreter.

use crate::programs::run;

/// The operands, as unsigned numbers of `bits` bits.
#[derive(Clone, Copy)]
struct Case {
    a: u128,
    b: u128,
    bits: u32,
}

impl Case {
    fn mask(self) -> u128 {
        u128::MAX >> (128 - self.bits)
    }

    /// Moved to the top of 128 bits, where they overflow just when they would at their own width.
    fn raised(self) -> (u128, u128) {
        (self.a << (128 - self.bits), self.b << (128 - self.bits))
    }

    fn lower(self, raised: u128) -> u128 {
        raised >> (128 - self.bits)
    }

    fn signed(self) -> (i128, i128) {
        let (a, b) = self.raised();
        (a as i128 >> (128 - self.bits), b as i128 >> (128 - self.bits))
    }

    fn count(self) -> u32 {
        (self.b % u128::from(self.bits)) as u32
    }
}

/// Instructions from `%a` and `%b` to `%r`, all of type `T`, and what `%r` should be where defined.
type Rule = (&'static str, fn(Case) -> Option<u128>);

/// Favours runs of ones and zeros, which is where carries go wrong.
fn operand(random: &mut fastrand::Rng, bits: u32) -> u128 {
    let number = match random.u8(..4) {
        0 => random.u128(..),
        1 => random.u128(..) >> random.u32(..128),
        2 => (1u128 << random.u32(..bits)).wrapping_add_signed(random.i128(-2..2)),
        _ => u128::MAX << random.u32(..bits) ^ 1 << random.u32(..bits),
    };
    number & u128::MAX >> (128 - bits)
}

fn check(widths: &[u32], rules: &[Rule]) {
    let mut random = fastrand::Rng::with_seed(7);
    for (&bits, (code, model)) in widths.iter().flat_map(|w| rules.iter().map(move |r| (w, r))) {
        let cases = (0..120).map(|_| Case {
            a: operand(&mut random, bits),
            b: operand(&mut random, bits),
            bits,
        });
        let row = |case: Case| {
            let expected = model(case)? & case.mask();
            Some(format!("[3 x T] [T {}, T {}, T {expected}]", case.a, case.b))
        };
        let rows: Vec<String> = cases.filter_map(row).collect();
        let text = first_wrong_row(&rows, code)
            .replace('T', &format!("i{bits}"))
            .replace('W', &bits.to_string());
        let wrong = run(&text, "f", &[]) as usize;
        assert!(rows.len() > 20 && wrong == rows.len(), "i{bits}: {code}: {:?}", rows.get(wrong));
    }
}

fn first_wrong_row(rows: &[String], code: &str) -> String {
    let (count, rows, code) = (rows.len(), rows.join(", "), code.replace("; ", "\n"));
    format!(
        "@rows = constant [{count} x [3 x T]] [{rows}]
         define i64 @f() {{
           br label %loop
         loop:
           %i = phi i64 [ 0, %0 ], [ %next, %loop ]
           %at = getelementptr [3 x T], ptr @rows, i64 %i
           %row = load [3 x T], ptr %at
           %a = extractvalue [3 x T] %row, 0
           %b = extractvalue [3 x T] %row, 1
           %expected = extractvalue [3 x T] %row, 2
           {code}
           %right = icmp eq T %r, %expected
           %step = zext i1 %right to i64
           %next = add i64 %i, %step
           %more = icmp ult i64 %next, {count}
           %again = and i1 %right, %more
           br i1 %again, label %loop, label %done
         done:
           ret i64 %next
         }}"
    )
}

const WIDTHS: &[u32] = &[9, 33, 64, 65, 120, 128];

#[test]
#[rustfmt::skip]
fn instructions() {
    check(WIDTHS, &[
        ("%r = add T %a, %b", |c| Some(c.a.wrapping_add(c.b))),
        ("%r = sub T %a, %b", |c| Some(c.a.wrapping_sub(c.b))),
        ("%r = mul T %a, %b", |c| Some(c.a.wrapping_mul(c.b))),
        ("%r = udiv T %a, %b", |c| c.a.checked_div(c.b)),
        ("%r = urem T %a, %b", |c| c.a.checked_rem(c.b)),
        ("%r = sdiv T %a, %b", |c| Some(c.signed().0.checked_div(c.signed().1)? as u128)),
        ("%r = srem T %a, %b", |c| Some(c.signed().0.checked_rem(c.signed().1)? as u128)),
        ("%n = urem T %b, W; %r = shl T %a, %n", |c| Some(c.a << c.count())),
        ("%n = urem T %b, W; %r = lshr T %a, %n", |c| Some(c.a >> c.count())),
        ("%n = urem T %b, W; %r = ashr T %a, %n", |c| Some((c.signed().0 >> c.count()) as u128)),
        ("%c = icmp ule T %a, %b; %r = zext i1 %c to T", |c| Some((c.a <= c.b).into())),
        ("%c = icmp sgt T %a, %b; %r = zext i1 %c to T", |c| Some((c.signed().0 > c.signed().1).into())),
        ("%c = icmp ne T %a, %b; %r = sext i1 %c to T", |c| Some(if c.a != c.b { u128::MAX } else { 0 })),
    ]);
}

#[test]
#[rustfmt::skip]
fn intrinsics() {
    check(WIDTHS, &[
        ("%r = call T @llvm.smin.T(T %a, T %b)", |c| Some(c.signed().0.min(c.signed().1) as u128)),
        ("%r = call T @llvm.umax.T(T %a, T %b)", |c| Some(c.a.max(c.b))),
        ("%r = call T @llvm.abs.T(T %a, i1 false)", |c| Some(c.signed().0.unsigned_abs())),
        ("%r = call T @llvm.ctpop.T(T %a)", |c| Some(c.a.count_ones().into())),
        ("%r = call T @llvm.ctlz.T(T %a, i1 false)", |c| Some(c.raised().0.leading_zeros().min(c.bits).into())),
        ("%r = call T @llvm.cttz.T(T %a, i1 false)", |c| Some(c.a.trailing_zeros().min(c.bits).into())),
        ("%r = call T @llvm.bitreverse.T(T %a)", |c| Some(c.raised().0.reverse_bits())),
        ("%r = call T @llvm.fshl.T(T %a, T %b, T 5)", |c| Some(c.a << 5 | c.b >> (c.bits - 5))),
        ("%r = call T @llvm.scmp.T.T(T %a, T %b)", |c| Some(c.signed().0.cmp(&c.signed().1) as i128 as u128)),
        ("%r = call T @llvm.uadd.sat.T(T %a, T %b)", |c| Some(c.a.saturating_add(c.b).min(c.mask()))),
        ("%r = call T @llvm.usub.sat.T(T %a, T %b)", |c| Some(c.a.saturating_sub(c.b))),
        ("%r = call T @llvm.sadd.sat.T(T %a, T %b)",
         |c| Some(c.lower((c.raised().0 as i128).saturating_add(c.raised().1 as i128) as u128))),
        ("%r = call T @llvm.ssub.sat.T(T %a, T %b)",
         |c| Some(c.lower((c.raised().0 as i128).saturating_sub(c.raised().1 as i128) as u128))),
        ("%p = call { T, i1 } @llvm.umul.with.overflow.T(T %a, T %b); %o = extractvalue { T, i1 } %p, 1; %r = zext i1 %o to T",
         |c| Some(c.raised().0.checked_mul(c.b).is_none().into())),
        ("%p = call { T, i1 } @llvm.smul.with.overflow.T(T %a, T %b); %o = extractvalue { T, i1 } %p, 1; %r = zext i1 %o to T",
         |c| Some((c.raised().0 as i128).checked_mul(c.signed().1).is_none().into())),
    ]);
    check(&[16, 48, 64, 96, 128], &[("%r = call T @llvm.bswap.T(T %a)", |c| Some(c.raised().0.swap_bytes()))]);
    check(&[128], &[
        ("%r = call T @llvm.fshl.T(T %a, T %a, T %b)", |c| Some(c.a.rotate_left(c.count()))),
        ("%r = call T @llvm.fshr.T(T %a, T %a, T %b)", |c| Some(c.a.rotate_right(c.count()))),
    ]);
}

#[test]
#[rustfmt::skip]
fn many_limbs() {
    check(&[100, 128], &[
        ("%x = sext T %a to i333; %n = urem T %b, W; %m = zext T %n to i333; %k = add i333 %m, 100; \
          %y = shl i333 %x, %k; %z = mul i333 %y, -3; %s = sub i333 0, %z; %t = ashr i333 %s, %k; %r = trunc i333 %t to T",
         |c| (c.bits + c.count() < 230).then(|| c.a.wrapping_mul(3))),
    ]);
}

#[test]
#[rustfmt::skip]
fn conversions() {
    fn float(c: Case) -> f64 { f64::from_bits(c.a as u64) }
    check(&[128], &[
        ("%f = uitofp T %a to double; %n = bitcast double %f to i64; %r = zext i64 %n to T", |c| Some((c.a as f64).to_bits().into())),
        ("%f = sitofp T %a to double; %n = bitcast double %f to i64; %r = zext i64 %n to T", |c| Some((c.a as i128 as f64).to_bits().into())),
        ("%f = uitofp T %a to float; %n = bitcast float %f to i32; %r = zext i32 %n to T", |c| Some((c.a as f32).to_bits().into())),
        ("%f = sitofp T %a to float; %n = bitcast float %f to i32; %r = zext i32 %n to T", |c| Some((c.a as i128 as f32).to_bits().into())),
        ("%f = sitofp T %a to double; %r = call T @llvm.fptosi.sat.T.f64(double %f)", |c| Some(c.a as i128 as f64 as i128 as u128)),
        ("%f = uitofp T %a to float; %r = call T @llvm.fptoui.sat.T.f32(float %f)", |c| Some(c.a as f32 as u128)),
    ]);
    check(&[64], &[
        ("%f = bitcast T %a to double; %r = call T @llvm.fptosi.sat.T.f64(double %f)", |c| Some(float(c) as i64 as u128)),
        ("%f = bitcast T %a to double; %n = call i8 @llvm.fptoui.sat.i8.f64(double %f); %r = zext i8 %n to T", |c| Some((float(c) as u8).into())),
        ("%f = bitcast T %a to double; %g = bitcast T %b to double; %h = call double @llvm.copysign.f64(double %f, double %g); %r = bitcast double %h to T",
         |c| Some(float(c).copysign(f64::from_bits(c.b as u64)).to_bits().into())),
        ("%f = bitcast T %a to double; %c = call i1 @llvm.is.fpclass.f64(double %f, i32 264); %r = zext i1 %c to T", |c| Some(float(c).is_normal().into())),
        ("%f = bitcast T %a to double; %c = call i1 @llvm.is.fpclass.f64(double %f, i32 960); %r = zext i1 %c to T",
         |c| Some((float(c).is_sign_positive() && !float(c).is_nan()).into())),
        ("%f = bitcast T %a to double; %c = call i1 @llvm.is.fpclass.f64(double %f, i32 63); %r = zext i1 %c to T",
         |c| Some((float(c).is_sign_negative() || float(c).is_nan()).into())),
    ]);
}
