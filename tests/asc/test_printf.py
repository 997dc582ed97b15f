from ascot import asc


def test_unsigned_conversions_wrap_as_in_c(capsys):
    @asc.jit
    def kernel():
        asc.printf("%d %u 100%% %x %hhu %lX", -1, -1, -2, -1, -1)

    kernel[1]()
    assert capsys.readouterr().out == "-1 4294967295 100% fffffffe 255 FFFFFFFFFFFFFFFF"
