"""Running long work in the background, so that the window never stalls."""
