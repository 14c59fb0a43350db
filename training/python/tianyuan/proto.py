"""Every message, enum and enum value of `tianyuan.v1` by name, such as `proto.ScoreRequest`.

An enum's field holds a number, which `proto.Phase.Name(game.phase)` puts in words.

They have a descriptor pool of their own, so they never clash with stubs that you generate.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

from tianyuan._core import DESCRIPTORS

_POOL = descriptor_pool.DescriptorPool()
_NAMES: dict[str, Any] = {}

for _file in descriptor_pb2.FileDescriptorSet.FromString(DESCRIPTORS).file:
    _POOL.Add(_file)
    for _name, _message in _POOL.FindFileByName(_file.name).message_types_by_name.items():
        _NAMES[_name] = message_factory.GetMessageClass(_message)
    for _name, _enum in _POOL.FindFileByName(_file.name).enum_types_by_name.items():
        _NAMES[_name] = EnumTypeWrapper(_enum)
    _NAMES |= {value.name: value.number for enum in _file.enum_type for value in enum.value}

__all__ = sorted(_NAMES)  # noqa: PLE0605 (The protos decide.)


def __getattr__(name: str) -> Any:
    if name not in _NAMES:
        raise AttributeError(f"tianyuan.v1 has no message, enum or enum value {name}")
    return _NAMES[name]


def __dir__() -> list[str]:
    return __all__
