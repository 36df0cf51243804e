from anysom.cli import run

run()
