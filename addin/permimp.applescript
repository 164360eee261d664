-- Excel for Mac starts programs only through a script in its Application Scripts folder.
-- xlwings' VBA joins its parameters with "|": the second is Python, the third is its code.
on VbaHandler(joinedText)
	set AppleScript's text item delimiters to "|"
	set theParts to text items of joinedText
	set AppleScript's text item delimiters to ""
	try
		do shell script (quoted form of (item 2 of theParts)) & " -P -c " & (quoted form of (item 3 of theParts))
	on error errorText
		return errorText
	end try
	return ""
end VbaHandler
