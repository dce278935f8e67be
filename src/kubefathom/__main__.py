from kubefathom.cli.main import main

main()
