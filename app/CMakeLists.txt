# The programs are added here.
