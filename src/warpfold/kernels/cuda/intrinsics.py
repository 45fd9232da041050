"""Those of `operations` that need a particular instruction on a card."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import cuda
from numba.cuda import libdevice, types
from numba.cuda.extending import intrinsic, overload


@intrinsic
def least(_: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if a == types.float64:
            return builder.select(builder.fcmp_ordered("<", *arguments), *arguments)
        # Their bits order as they do, and Hopper takes the least of three integers in one step.
        integers = [builder.bitcast(x, ir.IntType(32)) for x in arguments]
        smaller = builder.select(builder.icmp_signed("<", *integers), *integers)
        return builder.bitcast(smaller, arguments[0].type)

    return a(a, a), generate


def add_product(total: Any, a: Any, b: Any) -> Any: ...


@overload(add_product, strict=False)
def _add_product(total: Any, a: Any, b: Any) -> Callable[..., Any]:
    if total == types.float32:
        return lambda total, a, b: cuda.fma(a, b, total)
    return lambda total, a, b: total + libdevice.dmul_rn(a, b)  # This product is never fused.


def _copier(to_registers: bool) -> Any:
    @intrinsic
    def copy(_: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
        size = source.dtype.bitwidth // 8

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            kind = ir.VectorType(context.get_value_type(source.dtype), 16 // size)

            def address(at: int) -> Any:
                data = context.make_array(signature.args[at])(context, builder, arguments[at]).data
                return builder.bitcast(builder.gep(data, [arguments[at + 1]]), kind.as_pointer())

            value = builder.load(address(2), align=16 if to_registers else size)
            builder.store(value, address(0), align=size if to_registers else 16)

        return types.void(target, types.intp, source, types.intp), generate

    return copy


@intrinsic
def unrolled(typing: Any, step: Any, count: Any, work: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None  # Numba then asks again, with the constant.
    call = step.get_call_type(typing, (types.intp, work), {})

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        function = context.get_function(step, call)
        for index in range(count.literal_value):
            function(builder, (context.get_constant(types.intp, index), arguments[2]))

    return types.void(step, count, work), generate


@cuda.jit(device=True, forceinline=True)
def anyone(flag: bool) -> bool:
    return cuda.any_sync(0xFFFFFFFF, flag)


ON_CARD = {f.__name__: f for f in (least, add_product, unrolled, anyone)}
ON_CARD |= {"read": _copier(True), "write": _copier(False), "afresh": cuda.ldcv}
