"""What programs ask of the library and the machine before they begin."""

import tinygrad_w2v
from tests.oracle import sessions

test_as_in_torch = sessions(
    limits_of_floats="""
        for kind in torch.float16, torch.float32, torch.float64, float:
            info = torch.finfo(kind)
            print(info.min, info.max, info.eps, info.tiny, info.smallest_normal)
            print(info.bits, info.resolution, info)
        torch.ones(2).masked_fill(T([True, False]), torch.finfo().min)
        torch.finfo(torch.int64)
    """,
    without_a_gpu="""
        torch.set_float32_matmul_precision("highest"), torch.cuda.is_bf16_supported()
        torch.cuda.memory_allocated(), torch.cuda.max_memory_allocated()
        torch.cuda.memory_reserved(), torch.get_num_threads() >= 1
    """,
)


def test_the_number_of_threads_follows_the_environment(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert tinygrad_w2v.get_num_threads() == 3
