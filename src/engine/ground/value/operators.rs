//! The operators that function bodies and script expressions share.

use std::cmp::Ordering;

use super::{Kind, Value, run_error};
use crate::engine::ground::diagnostic::{Fallible, Problem};
use crate::engine::ground::limits::Budget;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    Greater,
    AtMost,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

use Operator::{Add, And, AtLeast, AtMost, Divide, Equal, Greater, Less, Multiply, NotEqual, Or, Remainder, Subtract};

impl Operator {
    pub const ALL: [Self; 13] =
        [Or, And, Equal, NotEqual, Less, Greater, AtMost, AtLeast, Add, Subtract, Multiply, Divide, Remainder];
    pub const SYMBOLS: [&'static str; 13] = ["or", "and", "==", "!=", "<", ">", "<=", ">=", "+", "-", "*", "/", "%"];

    pub fn from_symbol(symbol: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|operator| operator.symbol() == symbol)
    }

    pub fn symbol(self) -> &'static str {
        Self::SYMBOLS[self as usize]
    }

    /// Higher binds tighter.
    pub fn rank(self) -> u8 {
        match self {
            Or => 0,
            And => 1,
            Equal | NotEqual | Less | Greater | AtMost | AtLeast => 2,
            Add | Subtract => 3,
            Multiply | Divide | Remainder => 4,
        }
    }

    pub fn is_comparison(self) -> bool {
        self.rank() == Equal.rank()
    }

    /// The kind of the result, or `None` if operands of these kinds are an error. An int stands for any number.
    pub fn result(self, left: Kind, right: Kind) -> Option<Kind> {
        let (numbers, strings) = (left.is_number() && right.is_number(), left == Kind::Text && right == Kind::Text);
        match self {
            Or | And | Equal | NotEqual => Some(Kind::Bool),
            Less | Greater | AtMost | AtLeast => (numbers || strings).then_some(Kind::Bool),
            Add if strings => Some(Kind::Text),
            _ => numbers.then_some(Kind::Int),
        }
    }

    pub fn mismatch(self, found: &str) -> String {
        let wanted = if self == Add || self.is_comparison() { "two numbers or two strings" } else { "numbers" };
        format!("`{}` needs {wanted}, but gets {found}", self.symbol())
    }

    /// Applies the operator. `right` is evaluated only if it is needed.
    pub fn apply<'a>(
        self,
        left: Value<'a>,
        right: impl FnOnce() -> Fallible<Value<'a>>,
        budget: &'a Budget<'a>,
    ) -> Fallible<Value<'a>> {
        budget.step()?;
        if matches!(self, Or | And) {
            return Ok(Value::Bool(if left.is_truthy() == (self == Or) { self == Or } else { right()?.is_truthy() }));
        }
        let right = right()?;
        let mismatch =
            |left: &Value<'_>| run_error(self.mismatch(&format!("{} and {}", left.describe(), right.describe())));
        match (self, left, &right) {
            (Equal | NotEqual, left, _) => Ok(Value::Bool(left.equals(&right, budget)? == (self == Equal))),
            (Less | Greater | AtMost | AtLeast, left, _) => {
                let order = left.order(&right, budget).ok_or_else(|| mismatch(&left))?;
                Ok(Value::Bool(match self {
                    Less => order.is_lt(),
                    Greater => order.is_gt(),
                    AtMost => order.is_le(),
                    _ => order.is_ge(),
                }))
            }
            (Add, Value::Text(left), Value::Text(right)) => {
                let mut joined = left.into_buffer(budget, false)?;
                joined.push_text(right)?;
                joined.into_text().map(Value::Text)
            }
            (_, left, _) => match (left.number(), right.number()) {
                (Some(left), Some(right)) => self.compute(left, right).map_err(|fault| fault.of(self.symbol())),
                _ => Err(mismatch(&left)),
            },
        }
    }

    fn compute<'a>(self, left: Number, right: Number) -> Result<Value<'a>, ArithmeticFault> {
        match (left, right) {
            _ if matches!(self, Divide | Remainder) && right.as_float() == 0.0 => Err(ArithmeticFault::ZeroDivisor),
            (Number::Int(left), Number::Int(right)) if self != Divide || left.wrapping_rem(right) == 0 => {
                self.compute_ints(left, right).map(Value::Int)
            }
            _ => {
                let (left, right) = (left.as_float(), right.as_float());
                let result = match self {
                    Add => left + right,
                    Subtract => left - right,
                    Multiply => left * right,
                    Divide => left / right,
                    _ => left % right,
                };
                if result.is_finite() { Ok(Value::Float(result)) } else { Err(ArithmeticFault::Infinite) }
            }
        }
    }

    /// Int arithmetic, in which division truncates.
    pub fn compute_ints(self, left: i64, right: i64) -> Result<i64, ArithmeticFault> {
        match self {
            Add => left.checked_add(right),
            Subtract => left.checked_sub(right),
            Multiply => left.checked_mul(right),
            _ if right == 0 => return Err(ArithmeticFault::ZeroDivisor),
            Divide => left.checked_div(right),
            _ => Some(left.wrapping_rem(right)),
        }
        .ok_or(ArithmeticFault::Overflow)
    }
}

/// Why arithmetic has no result.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ArithmeticFault {
    ZeroDivisor,
    Overflow,
    Infinite,
}

impl ArithmeticFault {
    pub fn of(self, operation: &str) -> Problem {
        run_error(match self {
            Self::ZeroDivisor => format!("`{operation}` divides by zero"),
            Self::Overflow => format!("the result of `{operation}` does not fit 64 bits"),
            Self::Infinite => format!("the result of `{operation}` is too large for a float"),
        })
    }
}

pub(crate) fn negate<'a>(value: &Value<'_>) -> Fallible<Value<'a>> {
    match value.number() {
        Some(Number::Int(int)) => int.checked_neg().map(Value::Int).ok_or_else(|| ArithmeticFault::Overflow.of("-")),
        Some(Number::Float(float)) => Ok(Value::Float(-float)),
        None => Err(run_error(Subtract.mismatch(&value.describe()))),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    /// Reads a number as libraries and scripts spell it, if it fits 64 bits.
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        match text.parse() {
            Ok(int) => (!text.starts_with('+')).then_some(Self::Int(int)),
            Err(_) if Self::is_spelled_by(text) && text.contains(['.', 'e', 'E']) => {
                text.parse().ok().filter(|float: &f64| float.is_finite()).map(Self::Float)
            }
            Err(_) => None,
        }
    }

    /// Whether `text` is a number, with or without an exponent.
    pub fn is_spelled_by(text: &str) -> bool {
        let starts_with_digit = |part: &str| part.starts_with(|first: char| first.is_ascii_digit());
        // Rust also reads `+1`, `.5`, `5.` and `inf`.
        text.strip_prefix('-').unwrap_or(text).split('.').all(starts_with_digit) && text.parse::<f64>().is_ok()
    }

    pub fn as_float(self) -> f64 {
        match self {
            Self::Int(int) => int as f64,
            Self::Float(float) => float,
        }
    }

    /// Exact, also for ints that no float can hold.
    pub fn order(self, other: Self) -> Ordering {
        let whole = |number| match number {
            Self::Int(int) => i128::from(int),
            Self::Float(float) => float as i128,
        };
        whole(self).cmp(&whole(other)).then(self.as_float().partial_cmp(&other.as_float()).unwrap_or(Ordering::Equal))
    }
}

impl From<Number> for Value<'_> {
    fn from(number: Number) -> Self {
        match number {
            Number::Int(int) => Self::Int(int),
            Number::Float(float) => Self::Float(float),
        }
    }
}

impl Value<'_> {
    pub fn number(&self) -> Option<Number> {
        match self {
            Self::Int(int) => Some(Number::Int(*int)),
            Self::Float(float) => Some(Number::Float(*float)),
            Self::Numeral(numeral) => numeral.number(),
            _ => None,
        }
    }

    /// The order of two numbers or of two strings.
    pub fn order(&self, other: &Self, budget: &Budget<'_>) -> Option<Ordering> {
        if let (Self::Text(left), Self::Text(right)) = (self, other) {
            budget.spend_on_bytes(left.as_str().len().min(right.as_str().len()));
            return Some(left.as_str().cmp(right.as_str()));
        }
        Some(self.number()?.order(other.number()?))
    }

    #[inline]
    pub fn equals(&self, other: &Self, budget: &Budget<'_>) -> Fallible<bool> {
        budget.step()?;
        let (Self::Text(left), Self::Text(right)) = (self, other) else { return self.equals_otherwise(other, budget) };
        budget.spend_on_bytes(left.as_str().len().min(right.as_str().len()));
        Ok(left.as_str() == right.as_str())
    }

    fn equals_otherwise(&self, other: &Self, budget: &Budget<'_>) -> Fallible<bool> {
        match ((self, self.wording()), (other, other.wording())) {
            ((Self::Text(text), _), (_, Some(wording))) | ((_, Some(wording)), (Self::Text(text), _)) => {
                budget.spend_on_bytes(text.as_str().len());
                Ok(text.as_str() == wording.text().as_str())
            }
            ((_, Some(left)), (_, Some(right))) => {
                budget.spend_on_bytes(left.text().as_str().len());
                Ok(self.has_same_data(other, budget)? && left.check_equal(right, self).map(|()| true)?)
            }
            _ => self.has_same_data(other, budget),
        }
    }

    fn has_same_data(&self, other: &Self, budget: &Budget<'_>) -> Fallible<bool> {
        let all = |pairs: &mut dyn Iterator<Item = (&Self, &Self)>| {
            pairs
                .map(|(left, right)| left.equals(right, budget))
                .find(|equal| !matches!(equal, Ok(true)))
                .unwrap_or(Ok(true))
        };
        match (self, other) {
            (Self::Nil, Self::Nil) => Ok(true),
            (Self::Bool(left), Self::Bool(right)) => Ok(left == right),
            (Self::Numeral(left), Self::Numeral(right)) if left.as_str() == right.as_str() => Ok(true),
            (Self::List(left), Self::List(right)) if left.len() == right.len() => {
                all(&mut left.iter().zip(right.iter()))
            }
            (Self::Map(left), Self::Map(right)) if left.len() == right.len() => {
                let entries = || left.iter().zip(right.iter());
                let has_same_keys = entries().all(|((left, _), (right, _))| {
                    budget.spend(1);
                    budget.spend_on_bytes(left.as_str().len());
                    left == right
                });
                Ok(has_same_keys && all(&mut entries().map(|((_, left), (_, right))| (left, right)))?)
            }
            _ => Ok(self.order(other, budget) == Some(Ordering::Equal)),
        }
    }
}
