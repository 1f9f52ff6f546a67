"""Problems, trees and the proof notation. Nothing here needs torch or gradio."""
