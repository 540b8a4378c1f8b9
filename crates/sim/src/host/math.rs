//! `math.h`, through the `libm` crate, whose results are the same on every host.

use super::{Answer, Body, Call, Reply, integer};
use crate::Cause;
use vliw_ir::Type;
use vliw_ir::eval::Datum;

/// `f32` or `f64`.
trait Real: Copy {
    const TYPE: Type;
    fn from_raw(bits: u64) -> Self;
    /// Every NaN is the same quiet one.
    fn raw(self) -> u64;

    fn argument(call: &mut Call) -> Result<Self, Cause> {
        call.next(Self::TYPE).map(Self::from_raw)
    }

    fn reply(self) -> Answer {
        Ok(Reply::Float(Datum::typed(Self::TYPE, self.raw())))
    }
}

macro_rules! real {
    ($($float:ident $ty:ident),*) => {$(
        impl Real for $float {
            const TYPE: Type = Type::$ty;

            fn from_raw(bits: u64) -> Self {
                $float::from_bits(bits as _)
            }

            fn raw(self) -> u64 {
                if self.is_nan() { $float::NAN } else { self }.to_bits().into()
            }
        }
    )*};
}

real!(f32 F32, f64 F64);

macro_rules! table {
    ($name:expr; $($shape:ident: $($function:ident)*;)*) => {
        match $name {
            $($(stringify!($function) => Some(|call| $shape(call, libm::$function)),)*)*
            _ => None,
        }
    };
}

pub(super) fn find(name: &str) -> Option<Body> {
    let plain: Option<Body> = table! { name;
        unary: acos acosf acosh acoshf asin asinf asinh asinhf atan atanf atanh atanhf cbrt cbrtf
            ceil ceilf cos cosf cosh coshf erf erff erfc erfcf exp expf exp2 exp2f exp10 exp10f
            expm1 expm1f fabs fabsf floor floorf lgamma lgammaf log logf log10 log10f log1p log1pf
            log2 log2f rint rintf round roundf roundeven roundevenf sin sinf sinh sinhf sqrt sqrtf
            tan tanf tanh tanhf tgamma tgammaf trunc truncf;
        binary: atan2 atan2f copysign copysignf fdim fdimf fmax fmaxf fmin fminf fmod fmodf hypot
            hypotf nextafter nextafterf pow powf remainder remainderf;
        ternary: fma fmaf;
        scaling: ldexp ldexpf scalbn scalbnf;
        with_exponent: frexp frexpf;
        with_whole_part: modf modff;
    };
    plain.or(match name {
        "nearbyint" => Some(|call| unary(call, libm::rint)),
        "nearbyintf" => Some(|call| unary(call, libm::rintf)),
        "lrint" | "llrint" => Some(|call| integer(libm::rint(Real::argument(call)?) as i64)),
        "lrintf" | "llrintf" => Some(|call| integer(libm::rintf(Real::argument(call)?) as i64)),
        "lround" | "llround" => Some(|call| integer(libm::round(Real::argument(call)?) as i64)),
        "lroundf" | "llroundf" => Some(|call| integer(libm::roundf(Real::argument(call)?) as i64)),
        _ => None,
    })
}

fn unary<F: Real>(call: &mut Call, function: fn(F) -> F) -> Answer {
    function(F::argument(call)?).reply()
}

fn binary<F: Real>(call: &mut Call, function: fn(F, F) -> F) -> Answer {
    function(F::argument(call)?, F::argument(call)?).reply()
}

fn ternary<F: Real>(call: &mut Call, function: fn(F, F, F) -> F) -> Answer {
    function(F::argument(call)?, F::argument(call)?, F::argument(call)?).reply()
}

fn scaling<F: Real>(call: &mut Call, function: fn(F, i32) -> F) -> Answer {
    function(F::argument(call)?, call.int()?).reply()
}

fn with_exponent<F: Real>(call: &mut Call, function: fn(F) -> (F, i32)) -> Answer {
    let ((fraction, exponent), address) = (function(F::argument(call)?), call.word()?);
    call.memory.store(address, 4, 1, exponent as u64).and(fraction.reply())
}

fn with_whole_part<F: Real>(call: &mut Call, function: fn(F) -> (F, F)) -> Answer {
    let ((fraction, whole), address) = (function(F::argument(call)?), call.word()?);
    call.memory.store(address, F::TYPE.bytes(), 1, whole.raw()).and(fraction.reply())
}
