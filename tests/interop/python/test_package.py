"""The installed wheel, used as a program would use it."""

import json
import pickle
import signal
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

import agent
import capy
from cases import portable_cases

LIBRARIES = Path(__file__).resolve().parents[3] / "libraries"
BUTTON = "extension html\nfunction button\n  arg capture label any\n  write `<button>${label}</button>`\nend"
ENDLESS = "function go\n  let xs = split '" + "x" * 300 + "' ''\n" + "  for _a in xs\n" * 4 + "  end\n" * 4 + "end"


class Package(unittest.TestCase):
    def test_conformance(self):
        cases = list(portable_cases())
        self.assertGreater(len(cases), 300)
        for case in cases:
            with self.subTest(case["name"]):
                try:
                    library = capy.Library(case.get("library", ""), classic=case["classic"])
                    output = library.generate(case["script"], args=case["args"])
                except capy.Error as error:
                    self.assertIn("error", case, str(error))
                    continue
                if "error" in case:
                    self.assertTrue(output.files, "only a missing --out-dir may go unnoticed")
                elif "outputs" in case:
                    self.assertEqual(output.files, case["outputs"])
                else:
                    self.assertEqual(output.main, case["output"])

    def test_bundled_libraries_give_their_expected_output(self):
        examples = list(LIBRARIES.glob("*/examples/*.expected"))
        self.assertTrue(examples)
        for expected in examples:
            name = expected.parent.parent.name
            output = capy.Library.named(name).generate(expected.with_suffix(f".{name}").read_text())
            if expected.is_file():
                self.assertEqual(output.main, expected.read_text())
            for path, text in output.files.items():
                self.assertEqual(text, (expected / path).read_text())

    def test_an_error_has_its_diagnostics(self):
        with self.assertRaises(capy.Error) as raised:
            capy.Library(BUTTON).run("button 1\nbuton 2")
        error = pickle.loads(pickle.dumps(raised.exception))
        [diagnostic] = error.diagnostics
        self.assertEqual((diagnostic["code"], diagnostic["labels"][0]["line"]), ("no-match", 2))
        self.assertIn("did you mean `button`?", str(error))
        self.assertRaisesRegex(capy.Error, "postgres", capy.Library.named, "postgre")

    def test_calls_checks_and_descriptions(self):
        library = capy.Library(BUTTON)
        self.assertEqual(library.call("button", {"label": 'a"<b'}).main, "<button>a&quot;&lt;b</button>")
        self.assertRaises(ValueError, library.call, "button", {"label": float("nan")})
        self.assertEqual(library.check("button 1"), [])
        self.assertRaises(capy.Error, library.check, "buton 1")
        self.assertIn("button <label", library.brief())
        self.assertIn('"button"', library.grammar("gbnf"))
        self.assertEqual(library.describe()["functions"][0]["name"], "button")

    def test_only_a_library_from_a_file_reads_its_folder(self):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "ui.capy").write_text(BUTTON)
            (Path(folder) / "lib.capy").write_text('import "ui.capy"')
            self.assertEqual(capy.Library.from_file(Path(folder) / "lib.capy").run("button 1"), "<button>1</button>")
            self.assertRaises(capy.Error, capy.Library, f'import "{folder}/ui.capy"')

    def test_limits_hold(self):
        self.assertRaisesRegex(capy.Error, "1000", capy.Library(ENDLESS, limits={"steps": 1000}).run, "go")
        self.assertRaisesRegex(ValueError, "step", capy.Library, BUTTON, limits={"step": 1})

    def test_deep_nesting_survives_a_small_stack(self):
        library = capy.Library("function a\n  block_open { close }\n  write `(${body})`\nend")
        results = []

        def run():
            results.append(library.run("a { " * 250 + "} " * 250))
            try:
                library.run("a { " * 100_000)
            except capy.Error as error:
                results.append(error.diagnostics[0]["code"])

        threading.stack_size(2 << 20)
        thread = threading.Thread(target=run)
        thread.start()
        thread.join()
        self.assertEqual(results, ["(" * 250 + ")" * 250, "nesting"])

    def test_other_threads_run_during_a_call(self):
        library, ticks = capy.Library(ENDLESS, limits={"steps": 5_000_000}), 0
        thread = threading.Thread(target=self.assertRaises, args=(capy.Error, library.run, "go"))
        thread.start()
        while thread.is_alive():
            thread.join(0.001)
            ticks += 1
        self.assertGreater(ticks, 5)

    def test_the_agent_example_mends_its_script(self):
        def ask(messages):
            return "button Save" if "did you mean" in messages[-1]["content"] else "buton Save"

        self.assertEqual(agent.generate(capy.Library(BUTTON), "a button", ask), "<button>Save</button>")

    def test_the_manual(self):
        page = (LIBRARIES.parent / "docs/bindings.md").read_text()
        names = {}
        exec(page.split("```python\n")[1].split("```")[0], names)
        self.assertIn("CREATE TABLE", names["schema"])

    def test_the_programs_are_installed(self):
        script = LIBRARIES / "postgres/examples/shop.postgres"
        self.assertEqual(subprocess.check_output(["capy", "run", script]), script.with_suffix(".expected").read_bytes())
        self.assertEqual(subprocess.run(["capy", "run", "missing.postgres"], capture_output=True).returncode, 1)
        with subprocess.Popen(["capy-mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
            print('{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}', file=server.stdin, flush=True)
            self.assertEqual(json.loads(server.stdout.readline())["result"]["serverInfo"]["name"], "capy")
            server.send_signal(signal.SIGINT)
            server.wait(30)
