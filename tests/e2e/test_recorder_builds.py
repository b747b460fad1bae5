"""The writer under sanitizers, and on another processor."""

import shutil

import pytest
from harness import ROOT, SANITIZED
from provider import ONLY_C, PRELOAD_NAME, PROGRAMS, call, cmake_build
from recorder import NATIVE

pytest_plugins = ["provider", "recorder"]

pytestmark = pytest.mark.skipif(SANITIZED, reason="these make their own builds")


def build_preload(folder, *options):
    options = [*ONLY_C, "-DBABELCALL_BUILD_PROVIDER=OFF", "-DBABELCALL_WERROR=ON", *options]
    cmake_build(ROOT, folder / "build", "-DBABELCALL_LOWDOWN=OFF", *options)
    (preload,) = (folder / "build").rglob(PRELOAD_NAME)
    return preload


@pytest.mark.parametrize("sanitizers", ["address,undefined", "thread"])
def test_sanitizers_find_nothing_in_the_writer(shop, sanitizers):
    preload = build_preload(shop.folder, f"-DBABELCALL_SANITIZERS={sanitizers}")
    flag = f"-fsanitize={sanitizers}"
    for name in ("first", "other"):
        shop.build(f"void {name}(void) {{}}\n", "-shared", "-fPIC", name=f"{name}.so")
    shop.build(PROGRAMS / "batched.c", flag, marks=True)
    shop.build(PROGRAMS / "workload.cpp", flag, "-std=c++20", name="workload", marks=True)
    shop.build("throw.cpp", flag, name="throw")
    scenes = ["threads x", "calls 300000", "formats é", "libraries x", "end exec"]
    # ThreadSanitizer of GCC 12 can leave all signals blocked when two come together.
    scenes += [] if sanitizers == "thread" else ["signals return"]
    commands = [*(f"./app {scene}" for scene in scenes), "./workload", "./throw"]
    # ThreadSanitizer of GCC 12 cannot cope with the address space of newer kernels.
    runner = f"setarch -R env LD_PRELOAD={preload} LD_LIBRARY_PATH=. TSAN_OPTIONS=die_after_fork=0"
    result = shop.record("sh", "-ec", "; ".join(f"{runner} {each}" for each in commands))
    assert "Sanitizer" not in result.stderr
    report = shop.report()
    assert report.calls["add"] >= 3200 + 300_000 + 8000
    assert (report.calls["first"], report.functions["check(int)"]["raised"]) == (2, 10)
    assert report.json["discarded"] == 0


@pytest.mark.skipif(not shutil.which("qemu-aarch64"), reason="qemu-user is not installed")
def test_an_arm64_program_is_recorded(shop):
    cc = "aarch64-linux-gnu-gcc"
    preload = build_preload(shop.folder, f"-DCMAKE_C_COMPILER={cc}")
    source = """
        #include <setjmp.h>
        #include <sys/wait.h>
        #include <unistd.h>
        static jmp_buf back;
        void fail(void) { longjmp(back, 1); }
        void step(void) {}
        int main(void) {
            for (volatile int i = 0; i < 20000; ++i) if (setjmp(back) == 0) fail(); else step();
            if (vfork() == 0) { step(); _exit(0); }
            wait(NULL);
        }
    """
    shop.build(source, cc=cc)
    call(cc, "-finstrument-functions", NATIVE / "fibers.c", "-o", shop.folder / "fibers")
    qemu = f"qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_PRELOAD={preload}"
    shop.record("sh", "-ec", f"{qemu} ./app; {qemu} ./fibers")
    paths = shop.paths()
    assert (paths["main;fail"], paths["main;step"], paths["step"]) == (20_000, 20_000, 1)
    assert paths["reader;decode"] == 3
    assert shop.report().functions["encode"]["min_ns"] >= 20_000_000

    source = """
        __attribute__((noinline)) double add(int n, double x) { return n + x; }
        int main(int count, char** arguments) { return add(count + 6, count + 0.5) < 0; }
    """
    for level in ("-O0", "-O2"):
        shop.build(source, level, cc=cc)
        shop.record("--overwrite", "--values", *qemu.split(), "./app")
        assert shop.calls()[0]["args"] == "7, 1.5"
