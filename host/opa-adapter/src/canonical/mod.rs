//! The component model's canonical ABI, for the argument and the result of `evaluate`.

mod lift;
mod lower;

pub use lift::lift;
pub use lower::lower;

/// The size and alignment of a type in the policy's memory.
#[derive(Clone, Copy)]
struct Layout {
    size: usize,
    alignment: usize,
}

trait Stored {
    const LAYOUT: Layout;
}

impl Layout {
    /// Of a `bool`, an enum, or a variant's tag.
    const BYTE: Self = Self { size: 1, alignment: 1 };
    const WORD: Self = Self { size: 4, alignment: 4 };
    const POINTER_AND_LENGTH: Self = Self { size: 8, alignment: 4 };

    const fn record(fields: &[Self]) -> Self {
        let (mut size, mut alignment, mut index) = (0usize, 1, 0);
        while index < fields.len() {
            let field = fields[index];
            size = size.next_multiple_of(field.alignment) + field.size;
            alignment = if field.alignment > alignment { field.alignment } else { alignment };
            index += 1;
        }
        Self { size: size.next_multiple_of(alignment), alignment }
    }

    /// `payload` is that of the largest case, which must also be the most aligned.
    const fn variant(payload: Self) -> Self {
        Self::record(&[Self::BYTE, payload])
    }

    /// The layout of the field that `access` reads.
    const fn of_field<R, F: Stored>(_access: fn(&R) -> &F) -> Self {
        F::LAYOUT
    }
}

/// The address of the next field of a record, which `cursor` then passes.
fn next_field<T: Stored>(cursor: &mut usize) -> usize {
    let address = cursor.next_multiple_of(T::LAYOUT.alignment);
    *cursor = address + T::LAYOUT.size;
    address
}

/// Where the payload of the variant `T` at `address` lies.
fn payload<T: Stored>(address: usize) -> usize {
    address + T::LAYOUT.alignment
}

macro_rules! stored {
    ($($type:ty),+ => $layout:expr) => {
        $(impl $crate::canonical::Stored for $type {
            const LAYOUT: $crate::canonical::Layout = $layout;
        })+
    };
}
use stored;

stored!(bool => Layout::BYTE);
stored!(u32 => Layout::WORD);
stored!(String => Layout::POINTER_AND_LENGTH);

impl<T> Stored for Vec<T> {
    const LAYOUT: Layout = Layout::POINTER_AND_LENGTH;
}

impl<T: Stored> Stored for Option<T> {
    const LAYOUT: Layout = Layout::variant(T::LAYOUT);
}
