"""A recorded program is as it is alone."""

import os
import re
import signal
import sys

import pytest
from harness import SANITIZED, real_austin
from provider import PRELOAD_NAME, PROGRAMS, call
from recorder import UNCAUGHT

pytest_plugins = ["provider", "recorder"]

OURS = {"LD_PRELOAD", "BABELCALL_RECORDER", "ASAN_OPTIONS"}
STATE = """
import os, resource, signal
print([line for line in open("/proc/self/status") if line.startswith(("Sig", "Umask", "Threads"))
       and not line.startswith("SigQ")])
print(os.listdir("/proc/self/fd"), resource.getrlimit(resource.RLIMIT_NOFILE), os.getpgrp())
"""


def test_the_environment_gains_only_what_the_manual_names(shop):
    env = {"PATH": os.environ["PATH"], "output": "a", "path": "b", "status": "c", "a.b": "d"}
    seen = dict(line.split("=", 1) for line in shop.record("env", env=env).stdout.splitlines())
    assert {name: seen[name] for name in set(seen) - OURS} == env


def test_signals_descriptors_threads_and_limits_are_as_alone(shop):
    def unusual():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        os.close(0)

    with open(os.devnull) as extra:
        command = [sys.executable, "-c", STATE]
        options = {"preexec_fn": unusual, "pass_fds": [extra.fileno()], "umask": 0o023}
        limit = ["prlimit", "--nofile=100:"]
        alone = call(*limit, *command, **options).stdout
        assert shop.record(*command, before=limit, **options).stdout == alone


def test_a_pipe_that_the_program_closes_is_closed(shop):
    with shop.start("sh", "-c", "exec >&-; read line") as recorder:
        assert recorder.stdout.read() == ""


@pytest.mark.skipif(SANITIZED, reason="the recorder's own sanitizer refuses a preload")
def test_the_users_preload_reaches_the_command_alone(shop):
    library = shop.build("int unused;\n", "-shared", "-fPIC", name="mine.so")
    script = 'grep -c mine.so /proc/$PPID/maps; grep -q mine.so /proc/$$/maps; echo "$?"'
    result = shop.record("sh", "-c", script, env=os.environ | {"LD_PRELOAD": str(library)})
    assert result.stdout == "0\n0\n"


def test_a_program_that_closes_all_descriptors_keeps_its_files(shop):
    shop.record(shop.build("closes-descriptors.c"))
    assert [path.read_text() for path in shop.folder.glob("note-*")] == ["kept\n"] * 16
    assert shop.report().calls == {"main": 1, "note": 16}


def test_main_may_leave_by_pthread_exit(shop):
    shop.record(shop.build("main-leaves.c"))
    assert shop.report().calls == {"finish": 1}


def test_dlopen_searches_the_programs_run_path(shop):
    shop.build("runpath-codec.c", "-shared", "-fPIC", name="plugins/libcodec.so")
    program = shop.build("runpath-main.c", "-Wl,-rpath,$ORIGIN/plugins")
    assert shop.record(program).stdout == "ok 2\n"
    assert shop.report().calls["decode"] == 1


@pytest.mark.parametrize("options", [[], ["-no-pie"], ["-Wl,-z,now"]])
def test_an_ifunc_resolver_may_be_instrumented(shop, options):
    assert shop.record(shop.build("ifunc.c", *options)).stdout == "2\n"
    assert shop.report().calls == {"main": 1, "sum_plain": 1}


def test_a_librarys_constructor_is_recorded_and_its_own_hooks_still_run(shop):
    source = """
        #include <stdio.h>
        #define HOOK __attribute__((no_instrument_function))
        HOOK void __cyg_profile_func_enter(void* f, void* c) { putchar('('); }
        HOOK void __cyg_profile_func_exit(void* f, void* c) { putchar(')'); }
        __attribute__((constructor)) void early(void) {}
    """
    library = shop.build(source, "-shared", "-fPIC", name="libhooks.so")
    program = shop.build("int main(void) {}\n", library)
    assert shop.record(program).stdout == call(program).stdout == "()()"
    assert shop.report().calls == {"early": 1, "main": 1}


SANDBOXED = """
    #include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    #define ALLOW(name) BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##name, 0, 1), \\
                        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)
    void step(void) {}
    int main(int count, char** words) {
        struct sock_filter few[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                    ALLOW(write), ALLOW(exit),
                                    BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)};
        struct sock_filter no_socket[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_socket, 0, 1),
            BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
        if (words[1][0] == 's') prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
        else prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        if (words[1][0] == 'f') prctl(PR_SET_SECCOMP, 2, &(struct sock_fprog){6, few});
        if (words[1][0] == 'e') {
            prctl(PR_SET_SECCOMP, 2, &(struct sock_fprog){4, no_socket});
            execlp("echo", "echo", "ok", NULL);
        }
        for (int i = 0; i < 3000000; ++i) step();
        write(1, "ok\\n", 3);
        syscall(SYS_exit, 0);
    }
"""


def test_a_program_that_forbids_itself_system_calls_is_recorded_whole(shop):
    assert shop.record(shop.build(SANDBOXED), "filter").stdout == "ok\n"
    assert shop.report().calls == {"step": 3_000_000}


def test_a_program_that_forbids_itself_the_clock_runs_on_unrecorded(shop):
    assert shop.record(shop.build(SANDBOXED), "strict").stdout == "ok\n"
    assert "forbidden itself to read the clock" in shop.report().json["not_recorded"][0]


def test_a_filter_that_a_program_inherits_does_not_kill_it(shop):
    assert shop.record(shop.build(SANDBOXED), "exec").stdout == "ok\n"


@pytest.mark.parametrize("cc", ["g++", "clang++"])
def test_an_uncaught_exception_aborts_where_it_was_thrown(shop, cc):
    program = shop.build(UNCAUGHT, "-std=c++17", cc=cc, marks=True)
    errors = shop.record(
        program, before=["prlimit", "--core=0"], status=128 + signal.SIGABRT
    ).stderr
    assert "what():  bad" in errors
    assert "unwound" not in errors
    assert shop.report().json["in_flight"][-1]["function"] == "fail()"


@pytest.mark.parametrize("marks", [False, True])
def test_a_c_program_may_load_cpp_that_throws(shop, marks):
    source = """
        void fail() { throw 1; }
        extern "C" int decode(int x) { try { fail(); } catch (int n) { x += n; } return x; }
    """
    options = ["-shared", "-fPIC", "-Wl,--no-as-needed"]
    shop.build(source, *options, cc="g++", name="libcodec.so", marks=marks)
    assert shop.record(shop.build("runpath-main.c", "-Wl,-rpath,$ORIGIN")).stdout == "ok 2\n"
    assert shop.report().functions["fail()"]["raised"] == 1


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitized_program_is_recorded_and_finds_nothing(shop, cc, sanitizer):
    options = [f"-fsanitize={sanitizer}", "-DBABELCALL_DISABLE", *shop.installed.flags("--cflags")]
    program = shop.build(PROGRAMS / "batched.c", *options, cc=cc)
    # ThreadSanitizer of these compilers cannot cope with the address space of newer kernels.
    result = shop.record("setarch", "-R", program, "threads", "")
    assert "Sanitizer" not in result.stderr
    assert shop.report().calls["add"] == 3200


def test_a_static_program_runs_and_is_named(shop):
    result = shop.record(shop.build("ifunc.c", "-static", functions=False))
    assert result.stdout == "2\n"
    assert "not recorded: the program `app`: it is static" in result.stderr


def test_a_musl_program_runs_and_is_named(shop):
    source = """
        #include <dlfcn.h>
        #include <setjmp.h>
        #include <stdio.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
            jmp_buf back;
            if (setjmp(back) == 0) longjmp(back, 1);
            if (vfork() == 0) _exit(0);
            printf("%d %d\\n", wait(NULL) > 0, dlerror() == NULL && dlopen(NULL, RTLD_NOW) != NULL);
        }
    """
    result = shop.record(shop.build(source, cc="musl-gcc", functions=False))
    assert result.stdout == "1 1\n"
    assert re.match("babelcall-record: not recorded: the program `app`", result.stderr)


def test_austins_musl_build_runs_a_program_that_is_recorded(shop):
    shop.build("chdir-ext.c", "-shared", "-fPIC", name="libext.so")
    script = "import ctypes; ctypes.CDLL('./libext.so').crunch(30)"
    shop.record(*real_austin(), "-o", "profile.mojo", sys.executable, "-c", script)
    assert shop.report().calls == {"crunch": 1, "inner": 30}
    assert (shop.folder / "profile.mojo").stat().st_size > 100


def test_the_preloaded_library_needs_only_libc_and_has_all_of_the_providers_symbols(installed):
    preload = installed.library.parent / "babelcall" / PRELOAD_NAME
    assert re.findall(r"\[(.*)\]", call("readelf", "-d", preload).stdout) == [
        "libc.so.6",
        installed.library.name,
    ]

    def versioned(library):
        return re.findall(r"\S+@@\S+", call("nm", "-D", "--defined-only", library).stdout)

    assert versioned(preload) == versioned(installed.library) != []


def test_marks_bring_no_lttng_into_the_program(shop, stepper):
    with shop.start(stepper) as recorder:
        pid = int(recorder.stdout.readline())
        with open(f"/proc/{pid}/maps") as maps:
            assert "liblttng" not in maps.read()
        assert os.listdir(f"/proc/{pid}/task") == [str(pid)]


def test_forking_harms_no_child(installed, shop):
    installed.compile("cc", PROGRAMS / "forker.c", shop.folder / "forker", "-pthread")
    script = "./forker 25 none call close exec && ./forker 2 iterating call exec"
    script += " && ./forker 15 loading call exec && ./forker 10 tracing interrupted workers exit"
    assert len(shop.record("sh", "-c", script).stdout.split()) == 52
    assert shop.report().calls["in_child"] == 42 + 10 * 9
