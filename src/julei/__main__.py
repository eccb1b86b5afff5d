from julei.cli import main

main()
