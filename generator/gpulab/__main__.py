from gpulab.cli.commands import main

main()
