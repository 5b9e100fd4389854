from crawlsift.cli import main

main()
