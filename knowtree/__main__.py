from knowtree.cli.app import main

main()
