from kubefathom.cli.process import main

main()
