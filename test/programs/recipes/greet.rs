pub fn greeting_length(name: &str) -> usize {
    let greeting = format!("hello {name}");
    let length = greeting.len();
    if name.is_empty() {
        std::mem::forget(greeting);
    }
    length
}

#[test]
fn somebody() {
    assert_eq!(greeting_length("world"), 11);
}

#[test]
fn nobody() {
    assert_eq!(greeting_length(""), 6);
}
