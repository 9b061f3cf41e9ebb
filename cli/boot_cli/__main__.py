"""`python -m boot_cli` is `boot`."""

from boot_cli.app import main

if __name__ == "__main__":
    main()
