"""What every part of the window is built with: layouts, the theme, icons, menus and dialogs."""
