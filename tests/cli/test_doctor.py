from support.projects import needs_nvcc


@needs_nvcc
def test_it_shows_what_it_found_and_tries_each_build(opwright):
    status, text = opwright("doctor")
    assert status == 0
    for words in (
        "nvcc",
        "Cache",
        "Trial, C++        built",
        "Trial, CUDA       built",
        "Trial, simulator  built",
    ):
        assert words in text


def test_it_fails_for_a_compiler_that_is_missing_and_says_where_it_looked(opwright, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.setenv("CUDA_HOME", "/nowhere")
    status, text = opwright("doctor")
    assert status == 1
    assert all(words in text for words in ["FAILED", "no-such-compiler", "/nowhere"])
